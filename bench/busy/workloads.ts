// What the busy person does. Each workload makes its input first, and gives the function that sends it.
import { randomBytes } from 'node:crypto';
import { type Api, textOf } from '@keystone/client';
import { docxOf } from '@keystone/testkit';
import JSZip from 'jszip';
import { QUERIES } from '../speed/queries.ts';

const MB = 2 ** 20;
/** Quick work is repeated for this long, so that the other person has time for a fair sample. */
const AT_LEAST_MS = 3000;

export interface Places {
  large: string;
  documents: string;
}

type Workload = (api: Api, places: Places) => Promise<() => Promise<unknown>>;

const times = <Item>(count: number, make: (number: number) => Item): Item[] =>
  Array.from({ length: count }, (_, number) => make(number));

let sentences = 0;

/** Bug reports and questions, never twice the same. */
function prose(length: number): string {
  let text = '';
  while (text.length < length) text += `${QUERIES[sentences++ % QUERIES.length]} ${sentences}\n`;
  return text.replace(/[^\n -~]|[<&]/g, ' ').slice(0, length);
}

function repeated(send: () => Promise<unknown>): () => Promise<void> {
  return async () => {
    for (const end = performance.now() + AT_LEAST_MS; performance.now() < end; ) await send();
  };
}

/** A report of ten pages, whose size is in its pictures. */
async function illustratedReport(bytes: number): Promise<Buffer> {
  const report = await JSZip.loadAsync(await docxOf(prose(30_000).split('\n')));
  return report.file('word/media/image1.png', randomBytes(bytes)).generateAsync({ type: 'nodebuffer' });
}

export const WORKLOADS = {
  queries: async (api, { large }) =>
    repeated(() =>
      Promise.all(times(50, () => api.retrieve({ query: prose(32_000), space_id: large, token_budget: 32_000 }))),
    ),

  greps: async (api, { large }) =>
    repeated(() =>
      Promise.all(times(50, (number) => api.grep({ pattern: `\\w${number}\\b`, regex: true, space_id: large }))),
    ),

  async import(api) {
    const header = (number: number): string => `From ana@example.com Mon Jan  5 09:00:00 2026\nSubject: Note ${number}`;
    const content = Buffer.from(times(5000, (number) => `${header(number)}\n\n${prose(2000)}\n\n`).join(''));
    return () => api.importItems({ name: 'mail.mbox', content });
  },

  async uploads(api, { documents }) {
    const content = await illustratedReport(48 * MB);
    return () =>
      Promise.all(
        times(20, (number) => api.uploadDocument({ space_id: documents, filename: `${number}.docx`, content })),
      );
  },

  async batch(api, { documents }) {
    const upsert = times(1000, (number) => ({ key: `${number}`, title: `Page ${number}`, body: prose(4000) }));
    return () => api.batchDocuments({ space_id: documents, upsert });
  },

  export: async (api) => repeated(async () => textOf(await api.exportEvidence())),
} satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;
