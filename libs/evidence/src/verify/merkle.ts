import { sha256 } from '@noble/hashes/sha2.js';
import { concatBytes } from '@noble/hashes/utils.js';
import { utf8 } from './bytes.ts';

export const HASH_BYTES = 32;

const NODE_PREFIX = Uint8Array.of(1);

/** A server passes Node's own SHA-256, which is several times as fast as the one that also runs in a browser. */
export type Sha256 = (data: string | Uint8Array) => Uint8Array;
const portable: Sha256 = (data) => sha256(typeof data === 'string' ? utf8(data) : data);

/** RFC 6962, section 2.1. */
export const hashLeaf = (leaf: string, hash = portable): Uint8Array => hash(`\0${leaf}`);

export const hashChildren = (left: Uint8Array, right: Uint8Array, hash = portable): Uint8Array =>
  hash(concatBytes(NODE_PREFIX, left, right));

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
  readonly #sha256: Sha256;

  constructor(size = 0, bytes: Uint8Array = new Uint8Array(), hash = portable) {
    this.size = size;
    this.#sha256 = hash;
    for (let at = 0; at < bytes.length; at += HASH_BYTES) this.#subtrees.push(bytes.subarray(at, at + HASH_BYTES));
  }

  /** Returns the hashes that the leaf completes: its own, then that of each subtree which ends with it. */
  append(leaf: string): Uint8Array {
    let hash = hashLeaf(leaf, this.#sha256);
    const completed = [hash];
    for (let rest = this.size; rest % 2 === 1; rest = (rest - 1) / 2) {
      hash = hashChildren(this.#subtrees.pop() as Uint8Array, hash, this.#sha256);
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
