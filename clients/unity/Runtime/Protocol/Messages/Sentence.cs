using System;

namespace Mindgate
{
    /// <summary>One sentence of a reply, and how the character looks as it says it.</summary>
    [Serializable]
    public sealed class Sentence
    {
        public string text = "";
        public string audio_url = "";

        /// <summary>neutral, joy, sadness, anger, fear, surprise or disgust.</summary>
        public string emotion;

        /// <summary>From 0 to 1.</summary>
        public float intensity;

        /// <summary>One of the character's gestures, or empty.</summary>
        public string gesture;

        /// <summary>A thing's id, or "player".</summary>
        public string gaze;
        public Viseme[] visemes;

        /// <summary>The mouth's shape this far into the sentence's audio.</summary>
        public string VisemeAt(float seconds)
        {
            string shape = Viseme.Silence;
            for (int i = 0; visemes != null && i < visemes.Length && visemes[i].ms <= seconds * 1000; i++)
                shape = visemes[i].name;
            return shape;
        }
    }

    /// <summary>A shape of the mouth, and when it starts.</summary>
    [Serializable]
    public sealed class Viseme
    {
        public const string Silence = "sil";

        public string name;
        public int ms;
    }
}
