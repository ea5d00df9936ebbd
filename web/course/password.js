// The fields in which a person chooses a password.
import { element, field, note } from '../dom.js';

export function newPassword() {
  const [first, second] = [0, 1].map(() => element('input', { type: 'password', required: '', autocomplete: 'new-password' }));
  return {
    elements: [field('New password', first), field('Once more', second), note('It needs 10 characters or more. A few words will do.')],
    value() {
      if (first.value !== second.value) throw new Error('The two passwords differ.');
      return first.value;
    },
  };
}
