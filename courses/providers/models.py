from cryptography.fernet import InvalidToken
from django.db import models

from agentcore.errors import ProviderError
from agentcore.gateway.address import origin
from agentcore.gateway.endpoint import Endpoint
from agentcore.gateway.meter import Prices
from courses.sealing import seal, unseal


class AllowedAddress(models.Model):
    """A private address that an administrator lets providers be on."""

    origin = models.CharField(max_length=500, unique=True)

    def __str__(self) -> str:
        return self.origin

    @classmethod
    def allows(cls, url: str) -> bool:
        return cls.objects.filter(origin=origin(url)).exists()


class Provider(models.Model):
    course = models.ForeignKey("courses.Course", models.PROTECT, related_name="providers")
    base_url = models.URLField(max_length=500)
    dialect = models.CharField(max_length=20, default="chat")
    model = models.CharField(max_length=200)
    sealed_key = models.TextField(blank=True)
    # Dollars for a million tokens.
    input_price = models.DecimalField(max_digits=10, decimal_places=4, null=True)
    output_price = models.DecimalField(max_digits=10, decimal_places=4, null=True)
    concurrency = models.PositiveSmallIntegerField(default=8)
    trouble = models.TextField(blank=True)  # while this is set, its runs wait

    def __str__(self) -> str:
        return self.model

    @property
    def prices(self) -> Prices:
        return Prices(float(self.input_price or 0), float(self.output_price or 0))

    def seal_key(self, key: str) -> None:
        self.sealed_key = seal(key)

    def endpoint(self, model: str) -> Endpoint:
        """With the key, so for the gateway alone."""
        try:
            key = unseal(self.sealed_key)
        except InvalidToken:
            raise ProviderError("The provider's key cannot be decrypted. Enter it again.") from None
        allowed = AllowedAddress.allows(self.base_url)
        return Endpoint(self.base_url, model, key, self.dialect, self.prices, allowed)
