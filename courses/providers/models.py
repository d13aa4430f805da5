from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db import models

from agentcore.errors import InfraError


class Provider(models.Model):
    course = models.ForeignKey("courses.Course", models.PROTECT, related_name="providers")
    base_url = models.URLField(max_length=500)
    model = models.CharField(max_length=200)
    sealed_key = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.model

    def seal_key(self, key: str) -> None:
        self.sealed_key = key and Fernet(settings.ENCRYPTION_KEY).encrypt(key.encode()).decode()

    def open_key(self) -> str:
        """For the gateway alone."""
        try:
            cipher = Fernet(settings.ENCRYPTION_KEY)
            return self.sealed_key and cipher.decrypt(self.sealed_key).decode()
        except InvalidToken:
            raise InfraError("The provider's key cannot be decrypted. Enter it again.") from None
