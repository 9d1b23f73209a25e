import type { JSX } from 'preact';
import { visibleJson } from '../../../src/core/json.js';
import type { Row } from '../../../src/server/console/shapes/activity.js';
import { Text } from '../../parts.js';
import { textOf } from './format.js';
import { replaceFilters } from './history.js';

export function Details({ entry, hasArguments }: { entry: Row['entry']; hasArguments: boolean }): JSX.Element {
  const { v: _v, arguments: given, error, ...facts } = entry;
  return (
    <div class="log-details">
      {error !== undefined && (
        <>
          <h3>Error</h3>
          <Text label="Error">{textOf(error)}</Text>
        </>
      )}
      {given !== undefined && (
        <>
          <h3>Arguments</h3>
          <Text label="Arguments">{visibleJson(given)}</Text>
        </>
      )}
      {given === undefined && !entry.event && !hasArguments && (
        <p class="facts">
          Arguments and errors are not recorded, since the config has <code>"arguments": false</code> under{' '}
          <code>audit</code>.
        </p>
      )}
      <dl>
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{textOf(value)}</dd>
          </div>
        ))}
      </dl>
      {entry.script !== undefined && (
        <button type="button" onClick={() => replaceFilters({ script: textOf(entry.script) })}>
          Show this script with all its calls
        </button>
      )}
    </div>
  );
}
