from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone


class User(AbstractBaseUser):
    """One who has no usable password has been invited and has not yet joined."""

    email = models.EmailField(unique=True)  # in lower case
    name = models.CharField(max_length=200, blank=True)
    is_administrator = models.BooleanField(default=False)
    is_instructor = models.BooleanField(default=False)
    # The course whose link set the password. None if an administrator's did.
    joined_through = models.ForeignKey(
        "courses.Course", models.PROTECT, null=True, related_name="+"
    )
    joined_by_code = models.BooleanField(default=False)  # so nobody has vouched for its address
    created_at = models.DateTimeField(default=timezone.now)

    objects = BaseUserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def may_create_courses(self) -> bool:
        return self.is_administrator or self.is_instructor
