import { Classification, Id, paging, routes } from '@keystone/contracts';
import type { Tool } from '@keystone/mcp-tools';
import { z } from 'zod';
import { adminTool } from './admin-tool.ts';

const source_id = Id.describe("The source's id, from list_sources or add_source");
const fields = routes.createSource.input.shape;

export const SOURCE_TOOLS: Tool[] = [
  adminTool({
    name: 'list_sources',
    description: 'List the repositories and folders of the organisation space and of spaces that a key created.',
    effect: 'reads',
    input: {
      ...routes.listSources.input.shape,
      space_id: Id.optional().describe("Only this space's sources"),
      status: routes.listSources.input.shape.status.describe('Only sources in this state'),
    },
    run: (api, input) => api.listSources(input),
  }),
  adminTool({
    name: 'get_source',
    description:
      'Get one source: its status (queued, indexing, ready or failed), progress, indexed refs, file counts and last error.',
    effect: 'reads',
    input: { source_id },
    run: (api, input) => api.getSource(input),
  }),
  adminTool({
    name: 'list_source_health',
    description:
      'List the same sources as list_sources in brief, worst first, with counts and what to do about errors.',
    effect: 'reads',
    input: { status: routes.listSourceHealth.input.shape.status, ...paging },
    run: (api, input) => api.listSourceHealth(input),
  }),
  adminTool({
    name: 'add_source',
    description:
      'Add a git repository to a space and start to index it. Everyone who reads the space can then search it. ' +
      'Call get_source until it is ready. A key cannot add a path on the server.',
    effect: 'adds',
    input: {
      space_id: Id.describe('A space that a key created, or the organisation space, which all members read'),
      url: fields.url.describe('The git remote, over https or ssh'),
      kind: fields.kind.default('git').describe('A `folder` is a path on the server, so leave this out'),
      ref: z.string().optional().describe("A branch or tag. Default: the repository's default branch"),
      refs: fields.refs,
      history: fields.history,
      repo_url: z.string().optional().describe('The remote by which agents know the repository, if not `url`'),
      include: fields.include,
      exclude: fields.exclude,
      encoding: z.string().optional().describe('Of text that is not Unicode, such as windows-1252. Default: guessed'),
      classification: Classification.optional().describe('`team`, the default, or `public`'),
      generate_deploy_key: fields.generate_deploy_key.describe(
        'For a private repository over ssh. Have its owner add the `public_key` of the result, then call sync_source',
      ),
      token: z.string().optional().describe('For a private repository over https. Stored encrypted, and never shown'),
      username: fields.username,
    },
    run: (api, input) => api.createSource(input),
  }),
  adminTool({
    name: 'sync_source',
    description: 'Fetch and index a source now, as after a push or a failure. The old index serves until that ends.',
    effect: 'adds',
    input: { source_id },
    run: (api, input) => api.syncSource(input),
  }),
  adminTool({
    name: 'remove_source',
    description:
      'Delete a source with its index, clone and credential, for good. The repository itself is not touched.',
    effect: 'destroys',
    input: { source_id },
    run: (api, input) => api.deleteSource(input).then(() => ({ ...input, removed: true })),
  }),
];
