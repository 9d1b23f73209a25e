// What a config costs of a model's context before the first call, and which changes would save most of it.

import type { Caller } from '../core/caller.js';
import { tokensOfText, tokensOfTools } from '../core/tokens.js';
import type { CatalogEntry } from '../gateway/catalog.js';
import type { Gateway } from '../gateway/gateway.js';
import { tokensOf } from '../gateway/list-cost.js';
import { describedWithSources, SEARCH_TOOLS } from '../gateway/search/tools.js';

const MOST_SAVINGS = 3;
/** Less than this is not worth an edit. */
const LEAST_SAVING = 1000;

export interface Saving {
  /** A sentence that says what to change. */
  change: string;
  tokens: number;
}

export interface ContextReport {
  /** How the model finds tools just now, which `auto` has decided. */
  discovery: 'list' | 'search';
  /** Under `auto`, the most that the list may cost. */
  listTokens: number | undefined;
  /** What a list of every tool would cost. */
  allTokens: number;
  instructionTokens: number;
  /** The greatest comes first. They overlap, so they do not add up. */
  savings: Saving[];
}

export function contextReport({ view, searchTools }: Gateway, person: Caller): ContextReport {
  const caller: Caller = { ...person, via: 'mcp' };
  const profile = view.profileOf(caller);
  const searches = view.searches(caller);
  const listed = view.listed(caller);
  const others = listed.filter(({ source }) => !source.isGatewaysOwn);
  const savings = searches
    ? [fewerListed(others.filter((entry) => !profile.isDirect(entry)))]
    : [...withoutEachSource(others), ...others.map(withoutTool)];
  if (!searches) {
    const hidden = others.filter((entry) => !profile.staysListed(entry));
    const added = searchTools
      .filter((tool) => !listed.some(({ name }) => name === tool.name))
      .map((tool) =>
        tool.name === SEARCH_TOOLS ? { ...tool, description: describedWithSources(tool, others) } : tool,
      );
    savings.push({
      change: `Set "discovery": "search" in the profile "${profile.name}", unless your client searches tools by itself.`,
      tokens: tokensOf(hidden) - tokensOfTools(added),
    });
  }
  return {
    discovery: searches ? 'search' : 'list',
    listTokens: profile.listTokens,
    allTokens: tokensOf(view.reachable(caller)),
    instructionTokens: tokensOfText(view.instructions(caller) ?? ''),
    savings: savings
      .filter(({ tokens }) => tokens >= LEAST_SAVING)
      .sort((one, other) => other.tokens - one.tokens)
      .slice(0, MOST_SAVINGS),
  };
}

function fewerListed(entries: readonly CatalogEntry[]): Saving {
  return { change: 'Take tools out of "listed". A search still finds them.', tokens: tokensOf(entries) };
}

function withoutEachSource(entries: readonly CatalogEntry[]): Saving[] {
  return [...new Set(entries.map(({ source }) => source))].flatMap((source) => {
    const own = entries.filter((entry) => entry.source === source);
    const change = `Turn off "${source.name}", or deny those of its ${own.length} tools that you do not use.`;
    return own.length > 1 ? { change, tokens: tokensOf(own) } : [];
  });
}

function withoutTool(entry: CatalogEntry): Saving {
  return { change: `Deny ${entry.name} if you do not use it.`, tokens: tokensOf([entry]) };
}
