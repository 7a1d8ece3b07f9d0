import { randomInt } from 'node:crypto';
import type { Caller } from '@keystone/contracts';
import { recordChange } from '@keystone/evidence';
import { sha256 } from '@keystone/runtime';
import type { Db } from '../context.ts';

const CODES = 10;
/** It has no `l`, `o`, `0` or `1`, which look alike on paper. */
const ALPHABET = 'abcdefghijkmnpqrstuvwxyz23456789';
/** A code is then 120 bits, too many to guess from its hash, which so need not depend on `KEYSTONE_SECRET`. */
const [GROUPS, GROUP_LENGTH] = [6, 4];

/** A code as it was meant, whatever spaces, hyphens, capitals or full-width digits it was typed with. */
export function asMeant(typed: string): string {
  return typed
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z\d]/g, '');
}

function newCode(): string {
  const group = (): string => Array.from({ length: GROUP_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
  return Array.from({ length: GROUPS }, group).join('-');
}

/** Gives a person new codes in place of any that they had. */
export async function issueRecoveryCodes(trx: Db, user_id: string): Promise<string[]> {
  const codes = Array.from({ length: CODES }, newCode);
  await trx.deleteFrom('recovery_codes').where('user_id', '=', user_id).execute();
  await trx
    .insertInto('recovery_codes')
    .values(codes.map((code) => ({ user_id, code_hash: sha256(asMeant(code)) })))
    .execute();
  return codes;
}

export async function recoveryCodesLeft(db: Db, userId: string): Promise<number> {
  return (await db.selectFrom('recovery_codes').select('code_hash').where('user_id', '=', userId).execute()).length;
}

/** Uses up one of the person's codes. False if it is not one. */
export function useRecoveryCode(db: Db, person: Caller, code: string): Promise<boolean> {
  return db.transaction().execute(async (trx) => {
    const used = await trx
      .deleteFrom('recovery_codes')
      .where((where) => where.and({ user_id: person.id, code_hash: sha256(code) }))
      .returning('user_id')
      .executeTakeFirst();
    if (!used) return false;
    const fields = { left: await recoveryCodesLeft(trx, person.id) };
    await recordChange(trx, person, { type: 'user.recovery_code_used', subject_id: person.id, fields });
    return true;
  });
}
