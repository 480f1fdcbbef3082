import {
  createContext,
  ReactNode,
  useContext,
  useEffect,
  useRef,
  useState,
} from 'react';

const DialogContext = createContext<(isOpen: boolean) => void>(() => {});

/** For a dialog, which would close with its row if a reload moved that off the page. */
export function useKeptRow(): void {
  const setOpen = useContext(DialogContext);
  useEffect(() => {
    setOpen(true);
    return () => setOpen(false);
  }, [setOpen]);
}

export interface KeptRowsProps<T> {
  page: T[];
  /** The latest of any rows, also those on other pages. */
  loaded?: T[];
  keyOf(row: T): unknown;
  children(page: T[]): ReactNode;
}

/** A page of rows. While one of them has a dialog open, it keeps the rows that it had. */
export function KeptRows<T>({
  page,
  loaded = page,
  keyOf,
  children,
}: KeptRowsProps<T>) {
  const [hasDialog, setHasDialog] = useState(false);
  const kept = useRef(page);
  if (!hasDialog) kept.current = page;
  const latestOf = (row: T) =>
    loaded.find(other => keyOf(other) === keyOf(row)) ?? row;
  return (
    <DialogContext.Provider value={setHasDialog}>
      {children(hasDialog ? kept.current.map(latestOf) : page)}
    </DialogContext.Provider>
  );
}
