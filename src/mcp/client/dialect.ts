import type { Connection } from './connection.js';

/** What differs between the two eras of the protocol. */
export type Dialect = Pick<Connection, 'request' | 'watchResources'>;
