import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LeftOutView } from '../../../src/server/console/shapes/sources.js';
import { ask, useLoaded } from '../../api.js';
import { counted, Loaded, Text } from '../../parts.js';

interface Props {
  server: string;
  count: number;
}

/** The operations of an API that are not served. There may be thousands, so they load when they are asked for. */
export function LeftOut({ server, count }: Props): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{counted(count, 'operation')} not served</summary>
      {isOpen && <Reasons server={server} count={count} />}
    </details>
  );
}

function Reasons({ server, count }: Props): JSX.Element {
  const loading = useLoaded(() => ask<LeftOutView[]>(`left-out?${new URLSearchParams({ server })}`), `${count}`);
  return (
    <Loaded from={loading}>
      {(operations) => (
        <Text label={`Operations of ${server} that are not served`}>
          {operations.map(({ operation, reason }) => `${operation}: ${reason}`).join('\n')}
        </Text>
      )}
    </Loaded>
  );
}
