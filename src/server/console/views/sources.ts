import { waitAtMost } from '../../../core/cancellation.js';
import { codeOf, messageOf, UsageError } from '../../../core/errors.js';
import { HttpError, queryOf } from '../../http/exchange.js';
import { bodyOf, type ConsoleContext, type Endpoint, serverNamed, sourceOf } from '../endpoint.js';
import type { LeftOutView } from '../shapes/sources.js';

const RESTART_WAIT_MS = 20_000;

type Name = 'restart' | 'switch' | 'reload' | 'left-out';

export function sourceEndpoints({ app, admin }: ConsoleContext): Record<Name, Endpoint> {
  return {
    async restart(exchange) {
      const server = serverNamed(app, (await bodyOf(exchange)).server);
      let hasEnded = false;
      const restarting = admin.restart(server).then(() => {
        hasEnded = true;
      });
      await waitAtMost(RESTART_WAIT_MS, restarting);
      return { state: hasEnded ? sourceOf(app, server)?.status?.().state : 'starting' };
    },

    async switch(exchange) {
      const { name, project, isOn } = await bodyOf(exchange);
      if (
        typeof name !== 'string' ||
        typeof isOn !== 'boolean' ||
        !(project === undefined || typeof project === 'string')
      )
        throw new HttpError(400, 'Give "name", "isOn" and, for an entry in a project, "project".');
      const { file, replaced } = app.settings;
      if (!file || replaced)
        throw new UsageError(
          'This source comes from no config file, so it cannot be switched here. Start toolpier without it.',
        );
      const { notes } = await admin
        .setEntryEnabled(file, { name, project, isGlobal: project === undefined }, isOn)
        .catch((error: unknown) => {
          const cause = codeOf(error)
            ? `toolpier cannot write ${file} (${codeOf(error)}). Set "enabled" where that file is kept.`
            : messageOf(error);
          throw new UsageError(`"${name}" was not switched ${isOn ? 'on' : 'off'}. ${cause}`);
        });
      await app.configWatch?.catchUp();
      const waiting = app.configWatch?.unapplied ? ['It takes effect once the config is loaded.'] : [];
      return { notes: [...notes, ...waiting] };
    },

    async reload() {
      await app.configWatch?.reload();
      return {};
    },

    'left-out'(exchange): readonly LeftOutView[] {
      return sourceOf(app, serverNamed(app, queryOf(exchange).get('server')))?.leftOut?.() ?? [];
    },
  };
}
