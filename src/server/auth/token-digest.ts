import { createHash } from 'node:crypto';

/** A digest has one length whatever the token, as a comparison in constant time needs. */
export const tokenDigest = (token: string): Buffer => createHash('sha256').update(token).digest();
