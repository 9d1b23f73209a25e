import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { EntryView } from '../../../src/server/console/shapes/sources.js';
import { ask } from '../../api.js';
import { Action } from '../../parts.js';

const NOTICE_MS = 10_000;

export type Flip = (entry: EntryView, isOn: boolean) => Promise<void>;

/** The outcome shows in one place, whichever list the switch is in. */
export function useSwitch(): { flip: Flip; outcome: string } {
  const [outcome, setOutcome] = useState('');
  useEffect(() => {
    const timer = setTimeout(setOutcome, NOTICE_MS, '');
    return () => clearTimeout(timer);
  }, [outcome]);
  const flip: Flip = async ({ name, project }, isOn) => {
    setOutcome('');
    const { notes } = await ask<{ notes: string[] }>('switch', { name, project, isOn });
    const where = project ? `for ${project}` : 'in the config';
    setOutcome([`"${name}" is switched ${isOn ? 'on' : 'off'} ${where}.`, ...notes].join(' '));
  };
  return { flip, outcome };
}

export function Switch({ entry, isOn, flip }: { entry: EntryView; isOn: boolean; flip: Flip }): JSX.Element {
  return <Action run={() => flip(entry, !isOn)}>{isOn ? 'Switch off' : 'Switch on'}</Action>;
}

export function SwitchNotice({ outcome }: { outcome: string }): JSX.Element {
  return <div role="status">{outcome && <p class="notice">{outcome}</p>}</div>;
}
