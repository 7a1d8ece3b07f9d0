import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { utf8 } from './bytes.ts';

export const HASH_BYTES = 32;

const NODE_PREFIX = Uint8Array.of(1);

/** RFC 6962, section 2.1. */
export const hashLeaf = (leaf: string): Uint8Array => sha256(utf8(`\0${leaf}`));

export const hashChildren = (left: Uint8Array, right: Uint8Array): Uint8Array =>
  sha256(concatBytes(NODE_PREFIX, left, right));

/** Computes the root hash of neighbouring complete subtrees, which are given largest first. */
export function rootOf(subtrees: readonly Uint8Array[]): Uint8Array {
  return subtrees.length === 0
    ? sha256(new Uint8Array())
    : subtrees.reduceRight((right, left) => hashChildren(left, right));
}

/** The right edge of a tree: all that is needed to append to it, in O(log n) space. */
export class Frontier {
  size: number;
  readonly #subtrees: Uint8Array[] = [];

  constructor(size = 0, bytes: Uint8Array = new Uint8Array()) {
    this.size = size;
    for (let at = 0; at < bytes.length; at += HASH_BYTES) this.#subtrees.push(bytes.subarray(at, at + HASH_BYTES));
  }

  /** Returns the hashes that the leaf completes: its own, then that of each subtree which ends with it. */
  append(leaf: string): Uint8Array {
    let hash = hashLeaf(leaf);
    const completed = [hash];
    for (let rest = this.size; rest % 2 === 1; rest = (rest - 1) / 2) {
      hash = hashChildren(this.#subtrees.pop() as Uint8Array, hash);
      completed.push(hash);
    }
    this.#subtrees.push(hash);
    this.size += 1;
    return concatBytes(...completed);
  }

  root(): Uint8Array {
    return rootOf(this.#subtrees);
  }

  toBytes(): Uint8Array {
    return concatBytes(...this.#subtrees);
  }
}
