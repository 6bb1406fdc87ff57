from . import models as models
from ._version import __version__ as __version__
from .errors import MesoscaleError as MesoscaleError
from .inputs import read as read
from .network import Network as Network
from .partition import modularity as modularity
