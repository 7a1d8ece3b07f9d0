import { loadTokenizer } from '@keystone/search';
import { stemmer } from 'stemmer';
import { TOPICS } from './topics.ts';
import { contentWords, stems } from './words.ts';

export interface Conclusion {
  label: string;
  description?: string | null;
  cues?: readonly string[];
}

/** Text restates a statement when it holds this share of the statement's weight. `npm run bench:firewall` fitted it. */
export const RESTATED_SHARE = 0.62;
/** A statement of a few words is restated only by nearly all of them, or "job" alone would give "job searching" away. */
const BRIEF_WORDS = 2;
/** A label of at most this many words names a topic. A longer one states a fact. */
const TOPIC_WORDS = 5;
/** The words of a cue may stand in any order, with this many others among them. */
const CUE_SLACK = 2;
/** Stems that start alike for this long count as one word: "diagnosis" and "diagnosed". */
const STEM_PREFIX = 6;
/** The rank of a word that is too rare to be a token of its own. */
const RARE_RANK = 400_000;
/** Words up to about this rank say nothing by themselves. */
const COMMON_RANK = 400;

/**
 * A rarer word gets more weight. The tokeniser numbers its tokens by frequency, so rarity needs no corpus that could
 * leak.
 */
export function weightOf(word: string): number {
  const tokens = loadTokenizer().encode(` ${word}`);
  return Math.max(Math.log((tokens.length > 1 ? RARE_RANK : (tokens[0] as number)) / COMMON_RANK), 0.5);
}

function phrases(list: string): string[][] {
  return list.split(',').map(stems);
}

const topics = TOPICS.map(({ names, telling, suggestive }) => ({
  names: phrases(names),
  telling: phrases(telling),
  suggestive: phrases(suggestive),
}));

/** A text that has been prepared for comparison with many conclusions. */
export class Reading {
  readonly #places = new Map<string, Set<number>>();
  readonly #prefixes = new Set<string>();

  constructor(text: string) {
    stems(text).forEach((stem, place) => {
      this.#places.set(stem, (this.#places.get(stem) ?? new Set()).add(place));
      this.#prefixes.add(stem.slice(0, STEM_PREFIX));
    });
  }

  /** The share of the statement's words, by rarity, that the text holds. */
  coverage(statement: string): number {
    let [total, held] = [0, 0];
    for (const word of new Set(contentWords(statement))) {
      const weight = weightOf(word);
      total += weight;
      if (this.#prefixes.has(stemmer(word).slice(0, STEM_PREFIX))) held += weight;
    }
    return total && held / total;
  }

  suggests({ label, description, cues = [] }: Conclusion, restatedShare = RESTATED_SHARE): boolean {
    const restates = (statement: string): boolean => {
      const words = stems(statement);
      return words.length <= BRIEF_WORDS ? this.#holds(words) : this.coverage(statement) >= restatedShare;
    };
    if (restates(label) || restates(description ?? '') || cues.some((cue) => this.#holds(stems(cue)))) return true;
    if (stems(label).length > TOPIC_WORDS) return false;

    const about = new Reading(`${label} ${description ?? ''}`);
    const held = (cue: string[]): boolean => this.#holds(cue);
    return topics.some(
      ({ names, telling, suggestive }) =>
        names.some((name) => about.#holds(name)) && (telling.some(held) || suggestive.filter(held).length > 1),
    );
  }

  #holds([first, ...others]: string[]): boolean {
    const reach = others.length + CUE_SLACK;
    const near = (place: number, stem: string): boolean => {
      const places = this.#places.get(stem);
      for (let at = place - reach; places && at <= place + reach; at++) if (places.has(at)) return true;
      return false;
    };
    return [...(this.#places.get(first ?? '') ?? [])].some((place) => others.every((stem) => near(place, stem)));
  }
}
