"""A synthetic fab to try passdown on: a dozen tools, a year of work orders, lots and process notes."""

from passdown.demo.building import SOURCE, USER, Built, build, check
from passdown.demo.tour import Exchange, tour

__all__ = ["SOURCE", "USER", "Built", "Exchange", "build", "check", "tour"]
