from tests.plans.conftest import outside_tmp, plans, repository

__all__ = ["outside_tmp", "plans", "repository"]
