import type { JSX } from 'preact';
import type { ProjectView } from '../../../src/server/console/shapes/sources.js';
import { Badge } from '../../parts.js';
import { type Flip, Switch } from './switch.js';

export function Projects({ projects, flip }: { projects: ProjectView[]; flip: Flip }): JSX.Element {
  return (
    <section aria-label="Projects">
      <h2 class="heading">Projects</h2>
      <div class="card rows sources">
        {projects.map((project) => (
          <Project key={project.folder} project={project} flip={flip} />
        ))}
      </div>
    </section>
  );
}

function Project({ project, flip }: { project: ProjectView; flip: Flip }): JSX.Element {
  const { folder, applies, profile, entries, inherited } = project;
  const namesOf = (isOn: boolean): string =>
    entries.flatMap((entry) => (entry.isOn === isOn ? entry.name : [])).join(', ');
  const facts = [
    profile && `profile ${profile}`,
    namesOf(true) && `adds ${namesOf(true)}`,
    namesOf(false) && `switches off ${namesOf(false)}`,
  ];
  const all = [...entries, ...inherited.map((name) => ({ name, isOn: true }))].sort((one, other) =>
    one.name.localeCompare(other.name),
  );
  return (
    <article aria-label={folder}>
      <div class="line">
        <Badge tone={applies ? 'good' : 'plain'}>{applies ? 'applies here' : 'elsewhere'}</Badge>
        <h2>{folder}</h2>
        <span class="facts">{facts.filter(Boolean).join(' · ')}</span>
      </div>
      {all.length > 0 && (
        <details>
          <summary>Switch its sources</summary>
          <ul>
            {all.map(({ name, isOn }) => (
              <li key={name} class="line" aria-label={name}>
                <Badge tone={isOn ? 'good' : 'plain'}>{isOn ? 'on' : 'off'}</Badge>
                <strong>{name}</strong>
                <span class="facts">{inherited.includes(name) && 'from outside the project'}</span>
                <Switch entry={{ name, project: folder }} isOn={isOn} flip={flip} />
              </li>
            ))}
          </ul>
        </details>
      )}
    </article>
  );
}
