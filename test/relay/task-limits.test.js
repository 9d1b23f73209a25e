import { expect, test } from 'vitest';
import { OpenInputRequests } from '../../src/mcp/server/open-input-requests.js';
import { MAX_TASKS_OF_ONE_CALLER, TaskStore } from '../../src/mcp/server/tasks/store.js';
import { Task } from '../../src/mcp/server/tasks/task.js';

function taskOf(name, context) {
  return new Task({ caller: { name }, cancel() {}, ...context }, new OpenInputRequests());
}

test("past a caller's limit a task is refused, unless one of its own has ended", () => {
  const store = new TaskStore();
  const [others, ...own] = ['bo', ...Array(MAX_TASKS_OF_ONE_CALLER).fill('ada')].map((name) => taskOf(name));
  for (const task of [others, ...own]) store.add(task);
  others.cancel(new Error('Enough.'));

  const refused = taskOf('ada');
  expect(() => store.add(refused)).toThrow('1000 of your tasks are running');
  expect(refused.summary.status).toBe('cancelled');

  own[5].cancel(new Error('Enough.'));
  store.add(taskOf('ada'));
  expect([others, own[0], own[5]].map(({ id }) => store.has(id))).toEqual([true, true, false]);
});

test('a task whose tool has come to be denied is cancelled and not shown', () => {
  const store = new TaskStore();
  const task = taskOf('ada', {
    reauthorize() {
      throw new Error('The profile denies it.');
    },
  });
  store.add(task);
  expect(() => store.find(task.id, { name: 'ada' })).toThrow('denies');
  expect([task.summary.status, store.size]).toEqual(['cancelled', 0]);
});
