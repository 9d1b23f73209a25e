import type { JSX } from 'preact';
import type { EntryView, SourceView } from '../../../src/server/console/shapes/sources.js';
import type { StateView } from '../../../src/server/console/shapes/state.js';
import { counted, Empty, Notes, Problem } from '../../parts.js';
import { Logins } from './logins.js';
import { Projects } from './projects.js';
import { Source } from './source.js';
import { SwitchNotice, useSwitch } from './switch.js';

export function Sources({ state }: { state: StateView }): JSX.Element {
  const { sources, switchedOff, projects, faults, notes, listedTokens } = state;
  const { flip, outcome } = useSwitch();
  const tools = sources.reduce((sum, source) => sum + source.tools, 0);
  const builtIn = sources.filter(({ kind }) => kind === 'built in');
  // Sorted by name, a row keeps its place when it is switched, and no other slides under the pointer.
  const entries = [...sources.filter(({ kind }) => kind !== 'built in'), ...switchedOff].sort((one, other) =>
    one.name.localeCompare(other.name),
  );
  const rows: (SourceView | EntryView)[] = [...builtIn, ...entries];
  return (
    <>
      {rows.length > 0 && (
        <p class="lead">
          {counted(sources.length, 'source')} with {counted(tools, 'tool')}. Their list costs a model about{' '}
          {counted(listedTokens, 'token')}.
        </p>
      )}
      {faults.map((fault) => (
        <Problem key={fault}>{fault}</Problem>
      ))}
      <Notes texts={notes} />
      {rows.length === 0 ? (
        <Empty title="Nothing is configured">
          Run <code>toolpier import</code> to bring in the servers that your clients have.
        </Empty>
      ) : (
        <div class="card rows sources">
          {rows.map((row, at) => (
            // Two sources may have one name.
            <Source
              key={rows.findIndex(({ name }) => name === row.name) === at ? row.name : at}
              entry={row}
              flip={flip}
            />
          ))}
        </div>
      )}
      {projects.length > 0 && <Projects projects={projects} flip={flip} />}
      <Logins isExpected={sources.some(({ isForEachCaller }) => isForEachCaller)} />
      <SwitchNotice outcome={outcome} />
    </>
  );
}
