import type { JSX } from 'preact';
import { Badge } from '../../parts.js';
import type { Standing } from './decision.js';
import { Visible } from './visible.js';

interface Props {
  standing: Standing;
  who: string;
  verb: string;
  tool: string;
  project: string | undefined;
}

export function CardTitle({ standing, who, verb, tool, project }: Props): JSX.Element {
  return (
    <div class="approval-title">
      <Badge tone={standing.tone}>{standing.word}</Badge>
      <h2>
        <Visible text={who} /> {verb}{' '}
        <code>
          <Visible text={tool} />
        </code>
        {project && <Visible text={` in ${project}`} />}
      </h2>
    </div>
  );
}
