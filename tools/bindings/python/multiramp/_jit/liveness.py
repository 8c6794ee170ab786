"""Which variables a loop must carry: those that it assigns, and that are read later."""

import ast
from collections.abc import Sequence

Names = frozenset[str]
Loop = ast.For | ast.While


class Liveness:
    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self._names: dict[tuple[ast.AST, bool], Names] = {}
        # The names that may be read after an iteration, before they are assigned.
        self.live_after_iteration: dict[Loop, Names] = {}
        self._find(body, Names(), Names(), record=True)

    def names(self, node: ast.AST, assigned: bool) -> Names:
        """The names that `node` assigns, or else those that it reads."""
        if (node, assigned) not in self._names:
            found = Names().union(
                *(self.names(n, assigned) for n in ast.iter_child_nodes(node))
            )
            if (
                isinstance(node, ast.Name)
                and isinstance(node.ctx, ast.Store) == assigned
            ):
                found |= {node.id}
            if isinstance(node, ast.AugAssign) and not assigned:
                found |= self.names(node.target, assigned=True)
            self._names[node, assigned] = found
        return self._names[node, assigned]

    def _find(
        self, body: Sequence[ast.stmt], live: Names, at_jump: Names, record: bool
    ) -> Names:
        """The names that are live before `body`, given those that are after it."""
        for statement in reversed(body):
            if isinstance(statement, ast.If):
                live = (
                    self.names(statement.test, assigned=False)
                    | self._find(statement.body, live, at_jump, record)
                    | self._find(statement.orelse, live, at_jump, record)
                )
            elif isinstance(statement, Loop):
                after = live | self._find(statement.orelse, live, at_jump, record)
                live = self._find_in_loop(statement, after, record)
            elif isinstance(statement, ast.Break | ast.Continue):
                live = at_jump
            elif isinstance(statement, ast.AnnAssign) and not statement.value:
                continue
            else:
                live -= self.names(statement, assigned=True)
                live |= self.names(statement, assigned=False)
        return live

    def _find_in_loop(self, loop: Loop, after: Names, record: bool) -> Names:
        exposed = self._find(loop.body, Names(), Names(), record=False)
        if isinstance(loop, ast.For):
            live = after | (exposed - self.names(loop.target, assigned=True))
            before = live | self.names(loop.iter, assigned=False)
        else:
            before = live = after | exposed | self.names(loop.test, assigned=False)
        if record:
            self.live_after_iteration[loop] = live
            self._find(loop.body, live, live, record)
        return before
