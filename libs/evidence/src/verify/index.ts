// Nothing here may import from Node: the console runs it in the browser.
export { fromBase64, sha256Hex, toBase64 } from './bytes.ts';
export { type Checkpoint, checkpointBody, parseCheckpoint } from './checkpoint.ts';
export * from './leaf.ts';
export { Frontier, HASH_BYTES, hashLeaf, rootOf, type Sha256 } from './merkle.ts';
export { isSignedBy, parseNote, signatureLine, verifierKey } from './note.ts';
export { ERASURE, ownersOfFile, ownersOfText, peopleOf } from './owners.ts';
export { consistencyPath, inclusionPath, type Subtree, verifyConsistency, verifyInclusion } from './proofs.ts';
export { VerificationError } from './verification-error.ts';
export { type ExportLine, type Trust, type VerifiedLog, verifyExport } from './verify-export.ts';
export { type AnswerPassage, type VerifiedReceipt, verifyReceipt } from './verify-receipt.ts';
