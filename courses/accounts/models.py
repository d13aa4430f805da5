from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)  # in lower case
    name = models.CharField(max_length=200, blank=True)
    is_administrator = models.BooleanField(default=False)
    is_instructor = models.BooleanField(default=False)
    # The course whose link or LMS opened it. None if an administrator's link or campus sign-in did.
    joined_through = models.ForeignKey(
        "courses.Course", models.PROTECT, null=True, related_name="+"
    )
    joined_by_code = models.BooleanField(default=False)  # so nobody has vouched for its address
    created_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True, db_index=True)

    objects = BaseUserManager()
    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def may_create_courses(self) -> bool:
        return self.is_administrator or self.is_instructor

    @property
    def has_joined(self) -> bool:
        """One who signs in through the campus or an LMS has no password."""
        return self.has_usable_password() or self.last_login is not None


class Token(models.Model):
    """A personal token for the API. Only its hash is kept."""

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
