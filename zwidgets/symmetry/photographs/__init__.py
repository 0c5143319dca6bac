"""Mirror axes in cluttered photographs."""
