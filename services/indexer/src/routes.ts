import type { Service } from './context.ts';
import * as dlpPreview from './dlp-preview.ts';
import { createDocument, deleteDocument, updateDocument, uploadDocument } from './documents/change-documents.ts';
import { deleteEntry, putEntry } from './documents/entries.ts';
import { batchDocuments } from './documents/push-documents.ts';
import { getDocument, listDocuments } from './documents/read-documents.ts';
import { finishRescanOfDocuments } from './documents/rescan-documents.ts';
import { listCommits, showCommit } from './history/routes.ts';
import type { Indexer } from './indexer.ts';
import { createSource, deleteSource, syncSource, updateSource } from './sources/change-sources.ts';
import { getSource, listSources } from './sources/read-sources.ts';
import { explainPath, listSourceFiles } from './sources/source-files.ts';
import { bulkSync, listSourceHealth } from './sources/source-health.ts';
import { createSourceWebhook, deleteSourceWebhook, receivePush } from './sources/webhooks.ts';
import { rescan } from './sync/rescan.ts';

export const handlers: Service<Indexer>['handlers'] = {
  createSource,
  listSources,
  listSpaceSources: listSources,
  getSource,
  updateSource,
  deleteSource,
  syncSource,
  bulkSync,
  listSourceHealth,
  listSourceFiles,
  explainPath,
  createSourceWebhook,
  deleteSourceWebhook,
  receivePush,
  rescan,
  finishRescanOfDocuments,
  listCommits,
  showCommit,
  ...dlpPreview,
  createDocument,
  uploadDocument,
  batchDocuments,
  listDocuments,
  getDocument,
  updateDocument,
  deleteDocument,
  putEntry,
  deleteEntry,
};
