from termdeck.config.layers import Layer
from termdeck.config.settings import settings_of


def settings_from(table, source):
    return settings_of([Layer(str(source), table)])
