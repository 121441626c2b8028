"""The generate job: the solver, realistic values, bulk data, counterexamples and the drafts that agents edit."""
