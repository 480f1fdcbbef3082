import { SearchField, Text } from '@backstage/ui';
import { ReactNode, useState } from 'react';
import { useTranslate } from '../hooks/useTranslate';
import { KeptRows } from './KeptRows';
import { offsetWithin, Pager } from './Pager';
import shared from './shared.module.css';

export interface PagedListProps<T> {
  /** Stands beside the search field. */
  heading?: ReactNode;
  searchLabel: string;
  searchHint?: string;
  noMatch?: string;
  items: T[];
  /** What a search looks in. Every word of the search has to be there. */
  textOf(item: T): string;
  /** For rows that can open a dialog. */
  keyOf?(item: T): unknown;
  pageSize?: number;
  children(page: T[]): ReactNode;
}

/** Any number of rows that are already loaded. The search and the pager appear once they exceed a page. */
export function PagedList<T>({
  heading,
  searchLabel,
  searchHint = searchLabel,
  noMatch,
  items,
  textOf,
  keyOf = textOf,
  pageSize = 10,
  children,
}: PagedListProps<T>) {
  const t = useTranslate();
  const [search, setSearch] = useState('');
  const [wantedOffset, setOffset] = useState(0);
  const words = search.toLowerCase().split(/\s+/);
  const found = items.filter(item => {
    const text = textOf(item).toLowerCase();
    return words.every(word => text.includes(word));
  });
  const offset = offsetWithin(wantedOffset, pageSize, found.length);
  const isSearchable = items.length > pageSize || search;
  return (
    <>
      {(heading || isSearchable) && (
        <div className={shared.listHeading}>
          {heading ?? <span />}
          {isSearchable && (
            <SearchField
              aria-label={searchLabel}
              placeholder={searchHint}
              className={shared.search}
              value={search}
              onChange={text => {
                setSearch(text);
                setOffset(0);
              }}
            />
          )}
        </div>
      )}
      {search && found.length === 0 && (
        <Text color="secondary">{noMatch ?? t('page.noMatch')}</Text>
      )}
      <KeptRows
        page={found.slice(offset, offset + pageSize)}
        loaded={items}
        keyOf={keyOf}
      >
        {children}
      </KeptRows>
      <Pager
        offset={offset}
        size={pageSize}
        total={found.length}
        onChange={setOffset}
      />
    </>
  );
}
