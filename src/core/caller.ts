import type { RequestChannel } from './client.js';

/** The name of every caller that shows no credential. */
export const LOCAL_CALLER = 'local';

/** Who a caller is. */
export interface Principal {
  /** Whatever a call leaves behind, such as stored output, belongs to this name. */
  readonly name: string;
  /** Undefined for a caller that shows no credential, which has the profile that toolpier was started with. */
  readonly profile?: string | undefined;
}

/** Where a caller works. */
export interface Workspace {
  /** The working folder, which stands for the workspace when the client names no roots. */
  readonly folder: string;
  /** The folders that the client has open, or undefined if it names none. Only a stdio client is asked. */
  clientRoots?(client: RequestChannel | undefined): Promise<readonly string[] | undefined>;
}

/** A principal in a workspace, and the interface through which it calls. */
export interface Caller extends Principal {
  readonly via: 'mcp' | 'rest' | 'terminal' | 'library' | 'console';
  readonly workspace: Workspace;
  /** @deprecated This is the released name of `workspace.clientRoots`. */
  readonly workspaceFolders?: Workspace['clientRoots'];
}
