import { posix } from 'node:path';
import { type Classification, canRead, guessWarning, type Input, KeystoneError, upTo } from '@keystone/contracts';
import { newId } from '@keystone/runtime';
import type { Call, Handler } from '../context.ts';
import { readLimits } from '../files/file.ts';
import { type Extracted, sizeLimitOf } from '../formats/format.ts';
import type { Indexer } from '../indexer.ts';
import { buildVersion, dlpPolicyOf } from '../sync/versions.ts';
import { changeBuiltInSource } from './built-in-source.ts';
import { documentText, withEarlierFindings } from './document-text.ts';
import { currentDocument, DOCUMENT_TARGET, presentDocument, readableDocument, summarise } from './read-documents.ts';
import { record, recorded } from './record-change.ts';
import { type DocumentRow, type NewDocument, prepareDeletion, prepareWrite } from './write-document.ts';

/** Nobody writes what they could not then read. */
async function authoriseWrite({ api }: Call, space_id: string, classification: Classification): Promise<void> {
  const decision = await api.authorise({ action: 'context:space:write', space_id, target: DOCUMENT_TARGET });
  if (!canRead(decision, classification)) {
    throw new KeystoneError('policy.denied', `The classification ${classification} is above what you may read.`);
  }
}

function checkUnmanaged({ origin }: DocumentRow): void {
  if (origin !== null) throw new KeystoneError('document.managed', 'A connector keeps this document.');
}

type Addition = Pick<NewDocument, 'kind' | 'title' | 'extension'> &
  Pick<Input<'createDocument'>, 'space_id' | 'classification' | 'status'>;

async function add(call: Call<Indexer>, { space_id, ...fields }: Addition, extracted: Extracted): Promise<DocumentRow> {
  const { organisation_id } = call.caller;
  const policy = await dlpPolicyOf(call, organisation_id, space_id);
  const text = await documentText(call, policy, fields.title, extracted);
  const document = { ...fields, ...text, id: newId(), path: null, created_by: call.caller.id || null };
  return changeBuiltInSource(call, { organisation_id, space_id }, buildVersion(policy, call.settings), async (source) =>
    recorded(call.caller, 'created', await prepareWrite(call, source, document)),
  );
}

export const createDocument: Handler<'createDocument', Indexer> = async (call, { body, ...fields }) => {
  await authoriseWrite(call, fields.space_id, fields.classification);
  return presentDocument(
    call,
    await add(call, { ...fields, kind: 'document', extension: '.md' }, { text: body, locators: null }),
  );
};

export const uploadDocument: Handler<'uploadDocument', Indexer> = async (
  call,
  { filename: given, title, content: bytes, encoding, ...fields },
) => {
  await authoriseWrite(call, fields.space_id, fields.classification);
  const filename = posix.basename(given.replaceAll('\\', '/'));
  const limits = readLimits(call.settings);
  const limit = sizeLimitOf(filename, limits);
  if (bytes.length > limit.bytes) throw new KeystoneError(limit.code, `Such a file may have ${limit.bytes} bytes.`);
  const { readAs, note, ...extracted } = await call.documentThreads.run(
    'readUpload',
    {
      filename,
      bytes,
      limits,
      encoding,
    },
    { owner: call.turnOwner, moves: bytes },
  );
  const extension = /\.[a-z][a-z\d]{0,7}$/.exec(filename.toLowerCase())?.[0] ?? '';
  const row = await add(call, { ...fields, kind: 'upload', title: title ?? filename, extension }, extracted);
  const warning = readAs?.encoding_guessed ? guessWarning(readAs.encoding) : note;
  return { ...summarise(row), ...readAs, ...(warning && { warning }) };
};

/** Reads the document again inside the change, so that the checks and the write see the same one. */
export const updateDocument: Handler<'updateDocument', Indexer> = async (call, { document_id, ...changes }) => {
  const { organisation_id } = call.caller;
  // The rescan goes first, so that text which this edit leaves alone keeps its original.
  const { space_id } = await currentDocument(call, document_id);
  const policy = await dlpPolicyOf(call, organisation_id, space_id);
  const row = await changeBuiltInSource(
    call,
    { organisation_id, space_id },
    buildVersion(policy, call.settings),
    async (source) => {
      const { document: before } = await readableDocument(call, document_id);
      const { title = before.title, classification = before.classification, body } = changes;
      await authoriseWrite(call, space_id, classification);
      checkUnmanaged(before);
      if (!upTo(classification).includes(before.classification)) {
        await call.api.authorise({ action: 'context:space:admin', space_id, target: DOCUMENT_TARGET });
      }
      const kept = body === undefined || body === before.body;
      const text = await documentText(
        call,
        policy,
        title,
        kept ? { text: before.body, locators: before.locators } : { text: body, locators: null },
      );
      const status = changes.status ?? (before.status === 'withheld' && !kept ? 'published' : before.status);
      const after: NewDocument = {
        ...before,
        ...text,
        findings: withEarlierFindings(text.findings, kept ? before.findings : null),
        classification,
        status,
        path: text.title === before.title && classification === before.classification ? before.path : null,
        updated_at: undefined,
      };
      const verb = before.status === 'draft' && status === 'published' ? 'published' : 'updated';
      return recorded(call.caller, verb, await prepareWrite(call, source, after), before);
    },
  );
  return presentDocument(call, row);
};

export const deleteDocument: Handler<'deleteDocument', Indexer> = async (call, { document_id }) => {
  const { space_id } = (await readableDocument(call, document_id)).document;
  await changeBuiltInSource(call, { organisation_id: call.caller.organisation_id, space_id }, null, async (source) => {
    const { document } = await readableDocument(call, document_id);
    await authoriseWrite(call, space_id, document.classification);
    checkUnmanaged(document);
    const deletion = await prepareDeletion(call, source, document_id);
    return {
      ...deletion,
      commit: (trx) => deletion.commit(trx).then(() => record(trx, call.caller, 'deleted', document)),
    };
  });
};
