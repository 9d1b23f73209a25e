import type { JSX } from 'preact';
import type { Found } from '../../../src/server/console/shapes/activity.js';
import { ChoiceFilter, TextFilter } from './fields.js';
import { INTERFACES } from './format.js';
import { FILTERS, replaceFilters } from './history.js';
import { Period } from './period.js';

const OUTCOMES = Object.entries({
  ok: 'ok',
  error: 'error',
  denied: 'denied',
  cancelled: 'cancelled',
  event: 'events, not calls',
});

export function Filters({
  parameters,
  names,
}: {
  parameters: URLSearchParams;
  names: Found['names'] | undefined;
}): JSX.Element {
  const projects = (names?.project ?? []).map((folder): [string, string] => [folder, folder]);
  return (
    <search class="activity-filters">
      <TextFilter label="Text" name="text" parameters={parameters} hint="In any field" />
      <TextFilter label="Tool" name="tool" parameters={parameters} hint="git_*" suggestions={names?.tool} />
      <TextFilter label="Caller" name="caller" parameters={parameters} hint="any" suggestions={names?.caller} />
      <ChoiceFilter label="Outcome" name="outcome" parameters={parameters} options={OUTCOMES} />
      <ChoiceFilter label="Interface" name="via" parameters={parameters} options={INTERFACES} />
      {(projects.length > 0 || parameters.has('project')) && (
        <ChoiceFilter label="Project" name="project" parameters={parameters} options={projects} />
      )}
      <Period parameters={parameters} />
      {parameters.has('script') && <TextFilter label="Script" name="script" parameters={parameters} hint="Its id" />}
      {[...FILTERS, 'before', 'after'].some((name) => parameters.has(name)) && (
        <button type="button" onClick={() => replaceFilters({})}>
          Clear filters
        </button>
      )}
    </search>
  );
}
