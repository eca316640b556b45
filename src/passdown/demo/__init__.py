"""A synthetic fab to try passdown on: a dozen tools, a year of work orders, lots and process notes."""

from passdown.demo.building import SOURCE, USER, Built, build, check

__all__ = ["SOURCE", "USER", "Built", "build", "check"]
