import { Admin } from '../../app/admin.js';
import type { App } from '../../app/app.js';
import type { ConsoleContext } from './endpoint.js';
import { LoginAttempts } from './login-attempts.js';
import { activityEndpoints } from './views/activity.js';
import { approvalEndpoints } from './views/approvals.js';
import { callEndpoints } from './views/calls.js';
import { connectEndpoints } from './views/connect.js';
import { loginEndpoints } from './views/logins.js';
import { sourceEndpoints } from './views/sources.js';
import { stateEndpoints } from './views/state.js';
import { toolEndpoints } from './views/tools.js';

export type ConsoleApi = ReturnType<typeof consoleApi>;

/** What the page can ask and do, once it has shown the console's credential. */
export function consoleApi(app: App, base: string) {
  const caller = app.callerVia('console', { name: 'console' });
  const admin = new Admin(app, 'console');
  const context: ConsoleContext = { app, base, caller, admin, loginAttempts: new LoginAttempts(app, admin) };
  return {
    ...stateEndpoints(context),
    ...sourceEndpoints(context),
    ...loginEndpoints(context),
    ...toolEndpoints(context),
    ...callEndpoints(context),
    ...activityEndpoints(context),
    ...approvalEndpoints(context),
    ...connectEndpoints(context),
  };
}
