import * as attributions from './attributions.ts';
import * as checkpoints from './checkpoints.ts';
import type { Service } from './context.ts';
import { exportEvidence } from './export.ts';
import { listExposure } from './exposure.ts';
import { getConsistencyProof, getInclusionProof } from './proofs.ts';
import { downloadEvidenceRecords, listEvidenceRecords } from './records.ts';
import { findReleasedLines } from './released-lines.ts';
import { eraseEvidenceText } from './retention.ts';
import * as settings from './settings.ts';
import { streamEvidenceRecords } from './stream.ts';
import { getAdoption } from './usage/adoption.ts';
import { getUsage } from './usage/usage.ts';
import type { Worker } from './worker.ts';

export const handlers: Service<Worker>['handlers'] = {
  ...attributions,
  ...checkpoints,
  ...settings,
  findReleasedLines,
  getInclusionProof,
  getConsistencyProof,
  listEvidenceRecords,
  downloadEvidenceRecords,
  streamEvidenceRecords,
  exportEvidence,
  listExposure,
  getUsage,
  getAdoption,
  eraseEvidenceText,
};
