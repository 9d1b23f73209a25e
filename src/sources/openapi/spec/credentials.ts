import { type JsonObject, objectOf } from '../../../core/json.js';
import type { WantedCredential } from '../operation.js';
import type { Listed, Spec } from './spec.js';
import { listOf, shortened, textOf } from './values.js';

/** The ways to authenticate that the spec offers, most used first. */
export function credentialsOf(spec: Spec, listed: readonly Listed[]): WantedCredential[] {
  const uses = new Map<string, number>();
  for (const { operation } of listed) {
    const names = listOf(operation?.security ?? spec.root.security).flatMap((choice) => Object.keys(objectOf(choice)));
    spec.countVisits(names.length);
    for (const name of names) uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  const schemes = spec.root.securityDefinitions ?? spec.followOrEmpty(spec.root.components).securitySchemes;
  return Object.entries(spec.followOrEmpty(schemes))
    .sort(([a], [b]) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0))
    .flatMap(([, scheme]) => credentialOf(spec.followOrEmpty(scheme)) ?? []);
}

function credentialOf(scheme: JsonObject): WantedCredential | undefined {
  const description = shortened(scheme.description, 300) || undefined;
  switch (textOf(scheme.type)?.toLowerCase()) {
    case 'apikey': {
      const name = textOf(scheme.name);
      const place = scheme.in === 'query' || scheme.in === 'cookie' ? scheme.in : 'header';
      return name === undefined ? undefined : { kind: 'apiKey', in: place, name, description };
    }
    case 'basic':
      return { kind: 'http', scheme: 'basic', description };
    case 'http':
      return { kind: 'http', scheme: textOf(scheme.scheme)?.toLowerCase() ?? 'bearer', description };
    case 'oauth2': {
      const flows = objectOf(scheme.flows);
      const { authorizationUrl, tokenUrl } = objectOf(flows.authorizationCode ?? Object.values(flows)[0] ?? scheme);
      return { kind: 'oauth', authorizationUrl: textOf(authorizationUrl), tokenUrl: textOf(tokenUrl), description };
    }
    case 'openidconnect':
      return { kind: 'openIdConnect', url: textOf(scheme.openIdConnectUrl) ?? '', description };
    default:
      return undefined;
  }
}
