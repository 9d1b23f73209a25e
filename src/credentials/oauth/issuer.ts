/** Auth0's issuer ends in a slash and Google's does not, and people and servers write both either way. */
export const isSameIssuer = (one: string, other: string): boolean =>
  one.replace(/\/$/, '') === other.replace(/\/$/, '');
