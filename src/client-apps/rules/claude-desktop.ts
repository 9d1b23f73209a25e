// Claude Desktop keeps its approvals inside the app, where they cannot be read.

import type { RulePlan } from './plan.js';

export function claudeDesktopRules(plan: RulePlan): void {
  plan.sayUnread('Claude Desktop');
}
