// An untrusted repository may set these keys. None names a program, or a file whose text git would show.
// `*.` stands for a subsection. A key that is missing here, even one that git adds later, has no effect.
const HARMLESS: Record<string, string> = {
  core: `repositoryformatversion filemode bare worktree logallrefupdates ignorecase precomposeunicode symlinks autocrlf
    eol safecrlf checkroundtripencoding sparsecheckout sparsecheckoutcone sharedrepository abbrev whitespace excludesfile
    trustctime checkstat ignorestat untrackedcache splitindex preloadindex commitgraph multipackindex compression
    loosecompression bigfilethreshold deltabasecachelimit packedgitlimit packedgitwindowsize commentchar commentstring
    longpaths fscache hidedotfiles warnambiguousrefs fsync fsyncmethod createobject filesreflocktimeout packedrefstimeout
    configlocktimeout lockfilepid maxtreedepth`,
  // The folders that `refstorage` and a submodule's `gitdir` name are confined to the roots.
  extensions: `objectformat compatobjectformat refstorage worktreeconfig partialclone preciousobjects relativeworktrees
    submodulepathconfig`,
  reftable: 'blocksize geometricfactor indexobjects locktimeout restartinterval',
  hook: 'jobs *.jobs *.parallel',
  // An included file is judged key by key.
  include: 'path',
  includeif: '*.path',
  user: 'name email signingkey useconfigonly',
  author: 'name email',
  committer: 'name email',
  commit: 'gpgsign cleanup status verbose',
  tag: 'gpgsign forcesignannotated sort',
  gpg: 'format mintrustlevel',
  i18n: 'commitencoding',
  init: 'defaultbranch',
  branch:
    'autosetupmerge autosetuprebase sort *.remote *.pushremote *.merge *.rebase *.description *.vscode-merge-base',
  remote: `pushdefault *.url *.pushurl *.fetch *.push *.tagopt *.prune *.prunetags *.promisor *.partialclonefilter
    *.followremotehead *.lfsurl *.lfspushurl`,
  submodule: 'active fetchjobs *.url *.active *.branch *.ignore *.gitdir',
  checkout: 'defaultremote guess workers thresholdforparallelism',
  status: 'showuntrackedfiles renames renamelimit aheadbehind relativepaths showstash short branch',
  diff: `algorithm renames renamelimit context interhunkcontext indentheuristic ignoresubmodules colormoved colormovedws
    wserrorhighlight statgraphwidth dirstat *.binary *.funcname *.xfuncname *.wordregex *.algorithm`,
  filter: '*.required',
  log: 'date decorate follow showroot mailmap abbrevcommit',
  merge: 'ff conflictstyle log renames renamelimit directoryrenames verbosity *.name',
  rebase: 'autosquash autostash updaterefs forkpoint missingcommitscheck',
  rerere: 'enabled autoupdate',
  pull: 'ff rebase',
  push: 'default autosetupremote followtags',
  fetch: 'prune prunetags parallel unpacklimit followremotehead',
  apply: 'whitespace ignorewhitespace',
  index: 'version sparse threads skiphash',
  splitindex: 'maxpercentchange sharedindexexpire',
  feature: 'manyfiles experimental',
  pack: 'threads window windowmemory depth compression deltacachesize packsizelimit',
  gc: 'autopacklimit pruneexpire reflogexpire reflogexpireunreachable',
  http: 'postbuffer version lowspeedlimit lowspeedtime',
  protocol: 'version',
  help: 'autocorrect',
  receive: 'denycurrentbranch denynonfastforwards denydeletes',
  worktree: 'guessremote userelativepaths',
  lfs: 'repositoryformatversion url pushurl locksverify fetchinclude fetchexclude concurrenttransfers *.access *.locksverify',
};

const KEYS = new Set(
  Object.entries(HARMLESS).flatMap(([section, names]) => names.split(/\s+/).map((name) => `${section}.${name}`)),
);

export function isHarmless(key: string): boolean {
  return KEYS.has(key.replace(/\..*\./s, '.*.'));
}
