import type { JSX } from 'preact';
import type { Row } from '../../../src/server/console/shapes/activity.js';
import { Badge } from '../../parts.js';
import { Details } from './details.js';
import { duration, INTERFACES, localSecond, textOf } from './format.js';

const PREVIEW_CHARS = 200;
const TONES = new Map([
  ['ok', 'good'],
  ['error', 'bad'],
  ['denied', 'wary'],
  ['event', 'accent'],
]);

export const isInScript = ({ through }: Row['entry']): boolean => through === 'run_code';

interface LineProps {
  entry: Row['entry'];
  isOpen: boolean;
  toggle(): void;
  hasArguments: boolean;
}

/** A call or an event in brief, which opens to all that the log has of it. */
export function Line({ entry, isOpen, toggle, hasArguments }: LineProps): JSX.Element {
  const { v: _v, time, event, by, ...about } = entry;
  const outcome = event ? 'event' : textOf(entry.outcome);
  const via = textOf(entry.via ?? by);
  const project = textOf(entry.project).split(/[\\/]/).at(-1);
  const place = [isInScript(entry) && 'in a script', project && `in ${project}`].filter(Boolean).join(', ');
  return (
    <>
      <button type="button" class="log-row" aria-expanded={isOpen} onClick={toggle}>
        <time dateTime={textOf(time)}>{localSecond(Date.parse(textOf(time)))}</time>
        <span class="log-outcome">
          <Badge tone={TONES.get(outcome) ?? 'plain'}>{outcome}</Badge>
        </span>
        <span class="log-tool">
          <code>{textOf(event ?? entry.tool)}</code> <small>{place}</small>
        </span>
        <span class="log-caller">
          {by ? 'operator' : textOf(entry.caller)} <small>{INTERFACES.get(via) ?? via}</small>
        </span>
        <span class="log-took">{typeof entry.ms === 'number' ? duration(entry.ms) : ''}</span>
        <span class="log-preview">
          {textOf(event ? about : (entry.error ?? entry.arguments)).slice(0, PREVIEW_CHARS)}
        </span>
      </button>
      {isOpen && <Details entry={entry} hasArguments={hasArguments} />}
    </>
  );
}
