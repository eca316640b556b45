"""The skills that the fab pack names."""

from passdown.domains.fab import loans, orders, profiles, specs, tools

SKILLS = [*tools.SKILLS, *orders.SKILLS, *specs.SKILLS, *profiles.SKILLS, *loans.SKILLS]
