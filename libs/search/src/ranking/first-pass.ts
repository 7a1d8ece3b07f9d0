import type { Query } from '../query/analyse.ts';
import { File } from '../segment/format.ts';
import { ROLES, type Role } from '../text/role.ts';
import { type Scored, Shortlist } from './candidate.ts';
import type { Corpus } from './corpus.ts';
import type { FileFilter } from './file-filter.ts';
import type { Matching } from './matching.ts';
import { RoughScores } from './rough-scores.ts';
import type { WeightedTerm } from './weighted-terms.ts';

/** Tests and prose repeat a query's words more than the code that it asks about does, and would crowd that out. */
const ROLE_FACTOR: Readonly<Record<Role, number>> = {
  source: 1,
  doc: 0.75,
  test: 0.55,
  example: 0.6,
  data: 0.6,
  history: 0.5,
  secondary: 0.7,
};
const DOC_FACTOR_FOR_HOW_TO = 1.4;
/** What naming a file, or a line of it, is worth as a share of the whole query's weight. */
const NAMED_SHARE = 0.3;
/** Each further chunk of a file counts for this much less, so that one long file cannot fill the shortlist. */
const CROWDING = 0.1;
/** A file that matches by its path is shown from the top. */
const OPENING_CHUNKS = 3;
/** Past this many postings the commonest terms wait for the second pass, so that cost grows slowly with the corpus. */
const POSTINGS_BUDGET = 50_000;
const ALWAYS_READ = 3;
const POSTINGS_PER_PAGE = 1024;

/** Scores the matching chunks roughly, from the postings alone, and keeps the best. */
export function firstPass(matching: Matching, filter: FileFilter | undefined, size: number): Scored[] {
  const { query, corpus, terms, symbols, named } = matching;
  const shortlist = new Shortlist(size);
  const namedBonus = NAMED_SHARE * terms.reduce((sum, term) => sum + term.chunkWeight, 1);
  const factors = ROLES.map((role) => factorOf(role, query));
  const topFactor = Math.max(1, ...factors);
  // Under a filter, the only terms that the wanted files hold may be the common ones.
  const read = filter === undefined ? affordable(terms) : terms;
  readAhead(corpus, read);

  for (const [segmentIndex, segment] of corpus.segments.entries()) {
    const rough = new RoughScores(matching, segment, segmentIndex);
    for (const term of read) rough.addText(term);
    for (const term of terms) rough.addPath(term);
    for (const symbol of symbols) rough.addSymbol(symbol);
    const namedHere = named.get(segmentIndex);
    for (const { frames } of namedHere?.values() ?? []) {
      for (const [chunk, weight] of frames) rough.addToChunk(chunk, namedBonus * weight);
    }

    const visible = corpus.visible[segmentIndex];
    const { ofFile, bestChunkOfFile } = rough;
    for (let file = 0; file < segment.fileCount; file++) {
      const certainty = namedHere?.get(file)?.certainty ?? 0;
      const shared = (ofFile[file] as number) + namedBonus * certainty;
      const best = bestChunkOfFile[file] as number;
      // Nearly every file fails here, before its row has to be fetched from memory.
      if (topFactor * (shared + best) < shortlist.threshold || visible?.has(file) === false) continue;
      const factor = certainty > 0 ? 1 : (factors[segment.fileValue(file, File.role)] ?? 1);
      if (factor * (shared + best) < shortlist.threshold || filter?.(segment.path(file)) === false) continue;

      const [first, end] = segment.chunkRange(file);
      const openingEnd = certainty > 0 || best === 0 ? first + OPENING_CHUNKS : first;
      const found: { chunk: number; score: number }[] = [];
      for (let chunk = first; chunk < end; chunk++) {
        const own = rough.ofChunk[chunk] ?? 0;
        const score = factor * (shared + own);
        if (score >= shortlist.threshold && (own > 0 || chunk < openingEnd)) found.push({ chunk, score });
      }
      for (const [place, { chunk, score }] of found.sort((a, b) => b.score - a.score).entries()) {
        const crowded = score / (1 + CROWDING * place);
        if (crowded < shortlist.threshold) break;
        shortlist.add({ segment, segmentIndex, file, chunk, score: crowded });
      }
    }
  }
  return shortlist.best();
}

/** From a disk, all the long lists then come at once, and not page by page. */
function readAhead({ segments }: Corpus, terms: readonly WeightedTerm[]): void {
  for (const [index, segment] of segments.entries()) {
    if (!segment.readAhead) continue;
    const lists = terms.map(({ text }) => segment.postings(text.numbers[index] ?? 0));
    const long = lists.filter(({ length }) => length > POSTINGS_PER_PAGE);
    const { chunkFiles, chunkLengths } = segment.tables;
    if (long.length > 0) for (const stretch of [...long, chunkFiles, chunkLengths]) segment.readAhead(stretch);
  }
}

function factorOf(role: Role, query: Query): number {
  if (role === 'doc' && query.kind === 'howTo') return DOC_FACTOR_FOR_HOW_TO;
  if (query.roles.has(role)) return 1;
  // A message's scores lie close together, so the full penalty for a role would hide a test that holds it word for
  // word.
  return query.kind === 'message' ? Math.sqrt(ROLE_FACTOR[role]) : ROLE_FACTOR[role];
}

function affordable(terms: readonly WeightedTerm[]): WeightedTerm[] {
  let spent = 0;
  return terms
    .filter(({ text }) => text.chunks > 0)
    .sort((a, b) => b.chunkWeight - a.chunkWeight)
    .filter(({ text }, place) => {
      if (place >= ALWAYS_READ && spent + text.chunks > POSTINGS_BUDGET) return false;
      spent += text.chunks;
      return true;
    });
}
