/** Raised by the `keystone` command itself, and never by a server. */
export const cliErrors = {
  'cli.usage': [400, 'Add --help to see how the command is used.'],
  'cli.name.ambiguous': [400, 'Pass one of these ids instead.'],
  'cli.file.unreadable': [400, 'Check the path, and that you may read it.'],
  'cli.credentials.unreadable': [401, 'Delete the file, then run `keystone login`.'],
  'cli.source.unknown': [
    404,
    'Ask for access with `keystone grant request`, or name a source from `keystone source list`.',
  ],
  'cli.source.exists': [409, 'Change it with `keystone source update`, or pass --space to add it again.'],
  'cli.source.no_remote': [409, 'Push it to a code host first, or send files with `keystone document upload`.'],
  'cli.configuration.invalid': [400, 'Nothing was changed. Correct the file, and apply it again.'],
  'cli.configuration.unfinished': [409, 'Mend the cause, and apply the file again: it goes on from where it stopped.'],
  'cli.cancelled': [409, 'Nothing was changed.'],
} as const;
