import { quantityValue } from '../../objects/quantity.ts';
import { UserError } from '../../support/errors.ts';
import type { Edit } from '../draft.ts';
import type { JobSettings } from '../settings/settings.ts';

export function editResources({ container, notices }: Edit, { requests, limits }: JobSettings): void {
  for (const resource of Object.keys({ ...requests, ...limits })) {
    const resources = (container.resources ??= {});
    let request = requests[resource] ?? resources.requests?.[resource];
    let limit = limits[resource] ?? resources.limits?.[resource];
    const mustBeEqual = resource.includes('/') || resource.startsWith('hugepages-');
    const excess = request == null || limit == null ? 0 : (quantityValue(request) ?? 0) - (quantityValue(limit) ?? 0);

    if (requests[resource] && limits[resource] && (excess > 0 || (mustBeEqual && excess < 0))) {
      throw new UserError(`the request for ${resource} is ${request}, and its limit is ${limit}`, {
        nextStep: mustBeEqual ? 'Kubernetes needs them equal: give one.' : 'Make the limit at least the request.',
      });
    }
    if (mustBeEqual || excess > 0) {
      request = limit = requests[resource] ?? limits[resource];
      if (!mustBeEqual) notices.add(`a request cannot exceed its limit, so for ${resource} both are now ${limit}`);
    }
    if (request != null) resources.requests = { ...resources.requests, [resource]: request };
    if (limit != null) resources.limits = { ...resources.limits, [resource]: limit };
    // A ClusterQueue that does not cover a resource may reject even a request for 0 of it.
    if (mustBeEqual && limit === '0') {
      delete resources.requests?.[resource];
      delete resources.limits?.[resource];
    }
  }
}
