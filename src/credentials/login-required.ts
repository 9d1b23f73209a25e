import { ToolError } from '../core/errors.js';

/** The server refused before it ran anything, and a person has to log in. */
export class LoginRequiredError extends ToolError {
  constructor(
    cause: string,
    /** Whether somebody has logged in since. It asks no server. */
    readonly hasLoggedIn: () => Promise<boolean>,
    /** The server's status, and the access token that it was given. */
    readonly refused?: { status: number; token: string | undefined },
  ) {
    super(cause, 'unavailable');
  }
}
