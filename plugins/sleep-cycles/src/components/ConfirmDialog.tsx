import {
  Alert,
  Button,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
} from '@backstage/ui';
import { ReactNode, useRef } from 'react';
import { useRequest } from '../hooks/useRequest';
import { useTranslate } from '../hooks/useTranslate';
import { useKeptRow } from './KeptRows';
import styles from './shared.module.css';

export interface ConfirmDialogProps {
  title: string;
  confirmLabel: string;
  isDestructive?: boolean;
  /** Set until the dialog can say what confirming would do. */
  isDisabled?: boolean;
  width?: number;
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Closes when its request succeeds. If the request fails, it stays open and shows the error. */
export function ConfirmDialog({
  title,
  confirmLabel,
  isDestructive,
  isDisabled,
  width = 460,
  onConfirm,
  onClose,
  children,
}: ConfirmDialogProps) {
  const t = useTranslate();
  const request = useRequest();
  useKeptRow();
  const body = useRef<HTMLDivElement>(null);
  async function confirm() {
    // A date with no time has an empty value, and would pass for a field that was left out.
    const inputs = Array.from(body.current!.querySelectorAll('input'));
    if (inputs.some(({ validity }) => validity.badInput))
      throw new Error(t('dialog.incomplete'));
    await onConfirm();
    onClose();
  }
  return (
    <Dialog isOpen onOpenChange={onClose} width={width}>
      <DialogHeader>{title}</DialogHeader>
      <DialogBody>
        <div ref={body} className={styles.stack}>
          {children}
          {request.error && (
            <Alert role="alert" status="danger" icon title={request.error} />
          )}
        </div>
      </DialogBody>
      <DialogFooter>
        <Button variant="secondary" slot="close">
          {t('dialog.cancel')}
        </Button>
        <Button
          destructive={isDestructive}
          isDisabled={isDisabled}
          isPending={request.isPending}
          onPress={() => request.send(confirm)}
        >
          {confirmLabel}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
