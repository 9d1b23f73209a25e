import { AuthorizationServerMismatchError, OAuthError } from '@modelcontextprotocol/client';
import { messageOf, ToolError } from '../../core/errors.js';
import type { Account } from './account.js';

const CAUSE_SHOWN_CHARS = 300;
const SET_RESOURCE = ' Set "oauth.resource" to what the provider expects, or to false to leave it out.';
const CHECK_CLIENT = ' Check "oauth.clientId" and "oauth.clientSecret".';
const FIXES: [cause: RegExp, fix: string][] = [
  [/invalid_target|AADSTS901002|AADSTS9010010|Protected resource .* does not match/, SET_RESOURCE],
  [/invalid_scope/, ' Set "oauth.scope", with "oauth.exactScope" to ask for nothing else.'],
  [/invalid_client\b|incorrect_client_credentials/, CHECK_CLIENT],
  [/audience/i, ' Give the "audience" under "oauth.parameters".'],
];

/** Why no token came, with the key of the config that may mend it. */
export function explained(error: unknown, { oauth, services }: Account, usualFix = ''): ToolError {
  if (error instanceof ToolError) return error;
  const code = error instanceof OAuthError ? `${error.code}: ` : '';
  const cause = services.redactor
    .redact(code + messageOf(error))
    .replace(/\s*Raw body:.*/s, '')
    .slice(0, CAUSE_SHOWN_CHARS);
  const fix =
    error instanceof AuthorizationServerMismatchError
      ? ' If that move is right, set "oauth.issuer" to the new address.'
      : !oauth.clientId && /registration/i.test(cause)
        ? ' Register a client with the service, and set "oauth.clientId".'
        : (FIXES.find(([pattern]) => pattern.test(cause))?.[1] ?? usualFix);
  return new ToolError(`OAuth failed. ${cause}${fix}`, 'unavailable');
}
