import type { ContextAnswer } from '@keystone/contracts';

/** In `performance.now()` time. */
export interface Span {
  from: number;
  to: number;
}

export interface Answer extends Span {
  attribution_id: string;
  kind: 'retrieve' | 'grep';
  person_id: string;
  /** Unknown over MCP, whose answer is text. */
  passages?: ContextAnswer['passages'];
}

/** Adds documents that hold `word`, and deletes those of the batch with the word `deletes`. */
export interface Batch {
  word: string;
  deletes?: string;
  from: number;
  /** Set if it was acknowledged. */
  to?: number;
}

/** What the clients were told. It is kept apart from the server, which is afterwards held to it. */
export interface History {
  answers: Answer[];
  links: { attribution_id: string; request_id: string; link_id: string }[];
  documents: { id: string; word: string }[];
  /** The edition of the repository that each commit holds. */
  editions: Map<string, number>;
  /** The commit that a grep said it searched, and the edition that each of its lines names. */
  greps: { commit: string; stamps: number[] }[];
  batches: Batch[];
  /** How many documents of a batch a grep found. */
  sightings: (Span & { word: string; found: number })[];
  /** How many times the change feed told its follower of each document's creation. */
  followed: Map<string, number>;
  /** The documents that a stream told of, and one that was written after its holder's grant was revoked. */
  revokedStreams: { heard: string[]; later: string }[];
  /** When no decision could be made, so that no retrieval may both start and succeed. */
  blackouts: (Span & { fault: string })[];
  /** What a person got while they had no grant, as text. */
  ungranted: string[];
  checkpoints: string[];
  /** Requests that were refused or lost, which faults are allowed to cause. */
  failed: number;
}

/** In every file and document of the guarded space, and nowhere else. */
export const CANARY = 'quokka';

/** How many of the repository's files have a line that names their edition. */
export const STAMPS = 15;
export const BATCH_SIZE = 4;

export function emptyHistory(): History {
  return {
    answers: [],
    links: [],
    documents: [],
    editions: new Map(),
    greps: [],
    batches: [],
    sightings: [],
    followed: new Map(),
    revokedStreams: [],
    blackouts: [],
    ungranted: [],
    checkpoints: [],
    failed: 0,
  };
}
