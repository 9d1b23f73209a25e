// Audit logs as they are after days of use.
const HOUR_MS = 3_600_000;
const TOOLS = [
  'read_text_file',
  'git_status',
  'search_files',
  'edit_file',
  'git_diff',
  'github_list_issues',
  'npm_test',
];

export const hoursAgo = (hours, now = Date.now()) => new Date(now - hours * HOUR_MS).toISOString();

export function callLine(time, more = {}) {
  const call = { caller: 'local', via: 'mcp', tool: 'git_status', source: 'git', outcome: 'ok', ms: 4, arguments: {} };
  return JSON.stringify({ v: 1, time, ...call, ...more });
}

/** `count` calls over the last `hours`, in busy and quiet spells, the oldest first. Every 97th is refused. */
export function callLines(count, hours) {
  const now = Date.now();
  return Array.from({ length: count }, (_, at) => {
    const share = at / count;
    return callLine(hoursAgo(hours * (1 - share - Math.sin(share * 6 * Math.PI) / 24), now), {
      caller: at % 5 === 0 ? 'ci' : 'local',
      via: at % 5 === 0 ? 'rest' : 'mcp',
      project: at % 3 === 0 ? '/home/me/shop' : undefined,
      tool: TOOLS[at % TOOLS.length],
      ms: ((at * 37) % 200) + 1,
      arguments: { path: `src/cart/item-${at}.ts` },
      ...(at % 97 === 0 && { outcome: 'denied', error: 'The path is outside the roots.' }),
    });
  });
}

/** Spreads the lines over `audit.jsonl` and the files that it was rotated to, and returns its path. */
export function writeLog(box, lines, files = 4) {
  const each = Math.ceil(lines.length / files);
  for (let at = 0; at < files; at++) {
    const suffix = at === files - 1 ? '' : `.${files - 1 - at}`;
    box.write(`../audit.jsonl${suffix}`, `${lines.slice(at * each, (at + 1) * each).join('\n')}\n`);
  }
  return box.path('../audit.jsonl');
}

/** Asks a served toolpier as its console's page does. */
export function historyOf({ url, consoleUrl }) {
  const headers = { authorization: `Bearer ${new URL(consoleUrl).searchParams.get('token')}` };
  return async (query = {}, signal = undefined) => {
    const response = await fetch(`${url}/console/history?${new URLSearchParams(query)}`, { headers, signal });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
}
