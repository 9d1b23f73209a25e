// Everyday English and the words of software work. Nothing here is about one server or one tool.

const list = (text: string, separator: RegExp): string[] => text.trim().split(separator);

/** Reads `a, b > c, d; ...` as pairs of lists. */
function table(text: string): [string[], string[]][] {
  return list(text, /\s*[;\n]\s*/).map((row) => {
    const [left = '', right = left] = row.split(' > ');
    return [left.split(', '), right.split(', ')];
  });
}

export const FILLER = new Set(
  list(
    `a about again also am an and another any anything are as at be been being but by can could d did do does doing for
    from give had has have he her here him his how i if in into is it its just let ll m may me might mine
    much must my myself need no not of on onto or other our please re s shall she should so some something such t tell
    than that the their them then there these they this those to us ve very via want was we were what when where whether
    which who whom whose why will with would you your`,
    /\s+/,
  ),
);

/** Words that a sentence has whatever it is about. In a short query they may be all there is. */
export const VAGUE = list(
  `able after all around available based because before best between both come currently detailed different each few find
  get go good great hello help hey hi including information interested keep know like look make many more most new now
  only out over particular possible provide really regarding related same see since specific still sure take thanks thing
  think through today too try under up use using way well while wonder work`,
  /\s+/,
);

/** Short forms and other spellings, replaced in tools and queries alike. */
export const ABBREVIATIONS = new Map(
  table(`
    repo, repos > repository; org, orgs, organisation, organisations > organization; pr, prs > pull request
    mr, mrs > merge request; dir, dirs > directory; db, dbs > database; doc, docs > documentation; k8s > kubernetes
    config, configs, cfg, conf > configuration; env, envs > environment; var, vars > variable; msg, msgs > message
    info > information; auth > authentication; app, apps > application; pkg, pkgs > package; lib, libs > library
    dep, deps > dependency; js > javascript; ts > typescript; py > python; md > markdown; yml > yaml; cmd > command
    img, imgs > image; param, params > parameter; arg, args > argument; stats > statistics; perms > permission
    vuln, vulns > vulnerability; ns > namespace; svc > service; ref, refs > reference; spec, specs > specification
    admin, admins > administrator; creds > credential; cert, certs > certificate; desc > description; btn > button
    exec > execute; init, initialise > initialize; sync > synchronize; prod > production; src > source; gh > github
    github > github; gitlab > gitlab; javascript > javascript; typescript > typescript; youtube > youtube
    mkdir > create directory; rmdir > delete directory; ls > list directory; rm > delete; mv > move; cp > copy
    rerun, reruns > re run; colour > color; licence > license; analyse > analyze; summarise > summarize
    vm, vms > virtual machine; dm, dms > direct message; regexp > regex; people > person; children > child
    wrote, written > write; made > make; ran > run; sent > send; found > find; built > build; indices > index
  `).flatMap(([shorts, [long = '']]) => shorts.map((short) => [short, long.split(' ')] as const)),
);

/** Phrases in a query that mean one word. */
export const PHRASES = new Map(
  table(`
    look up, look for, search for > search; get rid, take off, take out, throw away, tear down, clean up > remove
    turn on, switch on > enable; turn off, switch off > disable; set up, spin up > create; shut down > stop
    go to, browse to > navigate; roll back > rollback; log in, sign in > login; log out, sign out > logout
    check out > checkout; kick off > trigger; look at > view; how many > count; how big, how large > size
    to date > update; back up > backup; drop down > dropdown; pop up > popup; web hook > webhook; e mail > email
    screen shot > screenshot; thumbs up, thumbs down > reaction; fill in, fill out > fill; re run > rerun
  `).flatMap(([phrases, [word = '']]) => phrases.map((phrase) => [phrase, word] as const)),
);

/** A row without `>` has words that stand for each other. With it, those on the left may mean those on the right. */
export const SYNONYMS = table(`
  create, add; new, make, open, start, submit, publish, post, generate, register, insert, raise, share > create, add
  assign, invite, reply, react > add, create; create, new > post, write; leave, put, attach, grant > add, create; save, store > write, create; add > append, set
  delete, remove; erase, destroy, drop, purge, clear, wipe, discard, trash, revoke, kick, unassign > delete, remove
  remove, delete > uninstall; update, edit, modify, change, patch; set, update; change, configure > set
  rename, close, reopen, archive, adjust, alter, fix, replace, bump, dismiss, resolve > update, edit; bump, update > upgrade
  get, retrieve, fetch, read; show, view, see, display, print, inspect, check, cat > get, list, read, retrieve
  get, enumerate, browse, all, every, count, recent > list; list, download, load > get; open > read, navigate
  details, information, metadata, describe; details, information, status, profile > get, retrieve
  search, find, query, lookup; locate, discover, filter, grep > search, find, query; find > list, get
  run, execute; trigger, launch, invoke, start, dispatch; trigger, launch, invoke, start, call > run; run > evaluate
  stop, cancel, abort, kill, terminate, halt; quit, exit, end > close, stop; retry, restart, redo > run, rerun
  enable, activate; disable, deactivate; pause, suspend; undo, revert, rollback, reset, restore; discard, recover > restore
  copy, duplicate, clone; move, rename; move, transfer; upload, attach; upload, publish > push; download, export
  compare, diff, difference; changes, changed, modified > diff, status; merge, combine; switch > checkout, select, context
  send, post; resend > redeliver; reply, respond, answer; reply, respond, discussion, note, feedback, conversation > comment
  approve, accept; approve > review; reject, decline, deny; ask > request; invite, invitation; ban, block
  watch, subscribe, subscription; unwatch, unsubscribe > subscription; validate, verify, check; convert, render, transform
  choose, pick, select; press, tap, hit > click, press; enter, input, type, fill; complete > fill; visit > navigate
  wait, sleep; increase, decrease > scale, resize; deploy > apply, install; calculate, compute; book, reserve, reservation
  buy, purchase, shop, order; recommend, suggest, recommendation; summarize, summary; analyze, analysis; translate, translation
  issue, ticket, bug; task, todo; label, tag; project, codebase > repository; folder, directory; snippet, gist
  user, person, account; someone, somebody, anyone > user; member, membership; person, user, teammate > member, collaborator
  team, group; company > organization; access, permission; access > collaborator; role > permission; owner, ownership
  ci, pipeline, build > workflow, run, check; ci, build > pipeline; job, task; hook, webhook; changelog > release, note
  history, log; output > log; latest, newest, last, recent; previous, back; version, release; version, revision
  secret, credential, password, token; setting, configuration, preference; error, failure, fail, exception; alert, warning
  vulnerability, vulnerable, cve, advisory; vulnerability, vulnerable, findings > alert, security; quota, limit
  cost, spend, bill, price, charge; spend, cost > usage; metric, statistics, analytics; traffic > view; emoji, reaction
  image, picture, photo; png, jpg, jpeg, gif > image; capture, screenshot; audio, sound, music; video, movie, film
  website, site, webpage; website, site, webpage > page, web, url; internet, online, web; link, url; browser > page
  popup, dialog, modal; button, link > element, click; box, field, input; mouse > hover; keyboard, key; dropdown > option
  documentation, manual, guide; document, file; library, package, module, framework; code, source; string, text
  content, text, body; row, record, entry, item; column, field, property; table, database; structure, tree, hierarchy
  several, multiple, many, bulk, batch; child, sub; shell, terminal, command; cluster > kubernetes; container, pod
  email, mail; inbox > email, notification; message, chat; meeting, event, appointment; schedule, calendar
  customer, client, contact; spreadsheet, sheet; size, big, large; binary, attachment, asset; zip, tarball, archive
  weather, forecast; article, news; paper, publication; trip, travel; location, place, address; origin > remote
`);

/** What a question asks a tool to do. */
export const READING_VERBS = ['get', 'list', 'read', 'retrieve', 'show'];
/** How tools speak of the one who calls them. */
export const OWN_ACCOUNT = ['authenticated', 'current'];
/** What a question does not ask for. */
export const CHANGING_VERBS = list(
  `create add new make delete remove update edit modify change set write post put patch replace enable disable cancel
  upload append insert rename move revoke reset`,
  /\s+/,
);
