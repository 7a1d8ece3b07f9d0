import { DEFAULT_TOKEN_BUDGET, type Request } from '@keystone/contracts';
import { Button, Checkbox, Group, NativeSelect, SegmentedControl, Textarea, TextInput } from '@mantine/core';
import { type FormEvent, lazy, type ReactNode, useState } from 'react';
import { Route, useLocation, useNavigate } from 'react-router';
import { api } from '../../api/client.ts';
import { useSession } from '../../api/session.tsx';
import { FormValues } from '../../ui/form-values.ts';
import { Page, SubPages } from '../../ui/page.tsx';
import { byName, type Directory, Picker, SpacePicker, unsearched } from '../../ui/pickers.tsx';
import { EmptyPanel } from '../../ui/states.tsx';
import { NoGrants } from '../code-hosts/no-grant.tsx';
import { Answer } from './answer.tsx';
import { GrepMatches, SymbolMatches } from './matches.tsx';

/** The file view brings the grammars for colouring code. */
const FileView = lazy(async () => ({ default: (await import('./file-view.tsx')).FileView }));

const FIELDS = [
  'q',
  'mode',
  'space',
  'source',
  'ref',
  'path',
  'language',
  'kind',
  'lens',
  'budget',
  'any_case',
  'word',
];

const MODES = {
  ask: { label: 'Ask', field: 'Question', hint: 'A question, a symbol, an error message or a stack trace' },
  exact: { label: 'Exact', field: 'Text', hint: 'Text to find, in every line that holds it' },
  regex: { label: 'Regex', field: 'Pattern', hint: 'A regular expression in RE2 syntax' },
  symbol: { label: 'Symbol', field: 'Name', hint: 'A name, plain or as Class.method' },
};
type Mode = keyof typeof MODES;

const KINDS = [
  { value: '', label: 'Everything' },
  { value: 'code', label: 'Code' },
  { value: 'docs', label: 'Docs' },
  { value: 'issues', label: 'Issues' },
  { value: 'reviews', label: 'Reviews' },
  { value: 'issues,reviews', label: 'Issues and reviews' },
];

function modeOf(params: URLSearchParams): Mode {
  return (Object.keys(MODES) as Mode[]).find((mode) => mode === params.get('mode')) ?? 'ask';
}

const LENSES: Directory = {
  kind: 'lenses',
  find: unsearched((paging) => api.listLenses(paging), byName),
  nameOf: async (lens_id) => (await api.getLens({ lens_id })).name,
};

/** A server or proxy refuses an address much longer than this. */
const LONGEST_QUERY = 2000;

/** The search lives in the address. A long one, such as a stack trace, goes after the `#`, which no request carries. */
function useSearch(): [URLSearchParams, (fields: [string, string][]) => void] {
  const { search, hash } = useLocation();
  const navigate = useNavigate();
  function set(fields: [string, string][]): void {
    const text = new URLSearchParams(fields).toString();
    navigate(text.length > LONGEST_QUERY ? { hash: text } : { search: text });
  }
  return [new URLSearchParams(search || hash.slice(1)), set];
}

function requestOf(params: URLSearchParams): Request<'retrieve'> {
  const space_id = params.get('space') ?? undefined;
  return {
    query: params.get('q') ?? '',
    space_id,
    scope: space_id ? 'project' : 'all',
    path: params.get('path') ?? undefined,
    language: params.get('language') ?? undefined,
    kind: params.get('kind') ?? undefined,
    lens: params.get('lens') ?? undefined,
    token_budget: params.has('budget') ? Number(params.get('budget')) : undefined,
  };
}

function Results({ params }: { params: URLSearchParams }): ReactNode {
  const mode = modeOf(params);
  const request = requestOf(params);
  if (mode === 'ask') return <Answer request={request} />;
  const { query, space_id, path, language, kind } = request;
  const [source_id, ref] = [params.get('source') ?? undefined, params.get('ref') ?? undefined];
  const within = { space_id, source_id, ref, path, language };
  if (mode === 'symbol') return <SymbolMatches request={{ ...within, name: query }} />;
  const options = { regex: mode === 'regex', ignore_case: params.has('any_case'), word: params.has('word') };
  return <GrepMatches request={{ ...within, ...options, kind, pattern: query }} />;
}

function SearchForm(): ReactNode {
  const { capabilities } = useSession();
  const [params, setParams] = useSearch();
  const [space, setSpace] = useState(params.get('space'));
  const [lens, setLens] = useState(params.get('lens'));
  const [mode, setMode] = useState(modeOf(params));
  const [source, ref] = [params.get('source'), params.get('ref')];
  function search(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormValues(event.currentTarget);
    // Spaces around a text or a pattern are part of it.
    const typed = (name: string): string => (name === 'q' && mode !== 'ask' ? form.text(name) : form.text(name).trim());
    const fields = FIELDS.filter((name) => form.optional(name)).map((name): [string, string] => [name, typed(name)]);
    setParams(fields.some(([name]) => name === 'source') ? fields : fields.filter(([name]) => name !== 'ref'));
  }
  const filled = (name: string): object => ({ name, defaultValue: params.get(name) ?? '' });
  return (
    <search>
      <form onSubmit={search}>
        <SegmentedControl
          name="mode"
          aria-label="Kind of search"
          size="xs"
          mb="xs"
          transitionDuration={0}
          data={Object.entries(MODES).map(([value, { label }]) => ({ value, label }))}
          value={mode}
          onChange={(value) => setMode(value as Mode)}
        />
        <Group gap="xs" align="flex-start" wrap="nowrap">
          <Textarea
            {...filled('q')}
            aria-label={MODES[mode].field}
            placeholder={MODES[mode].hint}
            required
            rows={Math.min(6, (params.get('q') ?? '').split('\n').length)}
            styles={{ input: { fieldSizing: 'content', maxHeight: '10rem' } }}
            flex={1}
            resize="vertical"
            onKeyDown={(event) => {
              if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
              event.preventDefault();
              event.currentTarget.form?.requestSubmit();
            }}
          />
          <Button type="submit">Search</Button>
        </Group>
        <Group gap="xs" mt="xs">
          <SpacePicker
            name="space"
            needs="reader"
            label="Space"
            size="xs"
            placeholder="Every space"
            w={160}
            value={space}
            onChange={setSpace}
          />
          {mode === 'ask' && capabilities.lensSharing && (
            <Picker
              directory={LENSES}
              name="lens"
              label="Lens"
              size="xs"
              placeholder="None"
              w={160}
              value={lens}
              onChange={setLens}
            />
          )}
          <TextInput {...filled('path')} label="Paths" size="xs" placeholder="src/, !*.test.ts" w={160} />
          <TextInput {...filled('language')} label="Language" size="xs" placeholder="Any" w={120} />
          {mode !== 'symbol' && <NativeSelect {...filled('kind')} label="Kind" size="xs" data={KINDS} />}
          {mode === 'ask' && (
            <TextInput
              {...filled('budget')}
              label="Token budget"
              size="xs"
              type="number"
              min={1}
              max={capabilities.retrievalMaxTokenBudget}
              placeholder={String(capabilities.retrievalDefaultTokenBudget ?? DEFAULT_TOKEN_BUDGET)}
              w={120}
            />
          )}
        </Group>
        {mode !== 'ask' && (
          <Group gap="md" mt="sm">
            {mode !== 'symbol' && (
              <>
                <Checkbox name="any_case" size="xs" label="Any letter case" defaultChecked={params.has('any_case')} />
                <Checkbox name="word" size="xs" label="Whole words" defaultChecked={params.has('word')} />
              </>
            )}
            {source && (
              <Checkbox
                name="source"
                value={source}
                size="xs"
                label={`Only this repository${ref ? `, at ${ref}` : ''}`}
                defaultChecked
              />
            )}
            <input type="hidden" name="ref" value={ref ?? ''} />
          </Group>
        )}
      </form>
    </search>
  );
}

function SearchPage(): ReactNode {
  const [params] = useSearch();
  // Each visit is a search of its own, so asking the same again shows what has changed since.
  const { key } = useLocation();
  return (
    <Page
      title="Search"
      about="Ask as an agent would. You get what your access allows, redacted, and the search is recorded."
    >
      <NoGrants />
      <SearchForm key={params.toString()} />
      {params.get('q')?.trim() ? (
        <Results key={key} params={params} />
      ) : (
        <EmptyPanel>
          Ask gives the best passages, with the reason for each rank. The other modes give every match.
        </EmptyPanel>
      )}
    </Page>
  );
}

export default function Search(): ReactNode {
  return (
    <SubPages>
      <Route index element={<SearchPage />} />
      <Route path="file" element={<FileView />} />
    </SubPages>
  );
}
